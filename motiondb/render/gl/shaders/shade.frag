// The share of its light that the floor or a stand-in keeps, with the bodies there against without.
#ifdef ON_MESH
in vec3 world_place;
in vec3 world_normal;
#else
in vec3 ray;
in vec2 in_metres;
#endif

uniform sampler2D depths;

out vec4 result;

// Four neighbours each take other taps, and are later averaged.
vec2 odd = 2.0 * mod(floor(gl_FragCoord.xy), 2.0) - 1.0;

vec2 tap_at(int tap) {
    float angle = 2.3999632 * tap, radius = sqrt((tap + 0.5 + 0.25 * odd.x + 0.125 * odd.y) / TAPS);
    return mat2(odd.x, odd.y, -odd.y, odd.x) * (0.70710678 * radius * vec2(cos(angle), sin(angle)));
}

// Percentage-closer soft shadows: the farther the blocker, the wider the filter.
float unshaded(int light, int row, vec3 place, vec3 n) {
    vec4 map = light_map[light];
    vec3 at = (to_shadow[light] * vec4(place, 1.0)).xyz, tilt = mat3(to_shadow[light]) * n * map.xxy;
    // How the receiver's own depth changes across the map.
    vec2 slope = tilt.xy * (map.x / map.y / map.z / max(-tilt.z, 0.1));
    vec2 middle = at.xy * map.z, corner = vec2(light, row) * map.z, found = vec2(0.0);
    float reach = max(map.w, 2.0), lit = 0.0;
    for (int tap = 0; tap < TAPS; tap += 2) {
        // Crowded towards the middle, so that a thin limb near the floor is not missed.
        vec2 step = tap_at(tap) * (reach * sqrt((tap + 1.0) / TAPS));
        float depth = texelFetch(depths, ivec2(clamp(middle + step, 0.5, map.z - 0.5) + corner), 0).r;
        float gap = at.z + dot(step, slope) - depth;
        found += vec2(gap, 1.0) * float(gap > 0.0 && depth < 1.0);
    }
    found += found - odd.x * dFdx(found);  // the sum over the four neighbours
    found += found - odd.y * dFdy(found);
    float radius = found.y > 0.5 ? found.x / found.y * light_way[light].w * map.y / map.x * map.z : reach;
    radius = clamp(radius, 1.2, reach);
    for (int tap = 0; tap < TAPS; tap++) {
        vec2 step = tap_at(tap) * radius;
        float depth = texelFetch(depths, ivec2(clamp(middle + step, 0.5, map.z - 0.5) + corner), 0).r;
        lit += float(depth >= min(at.z + dot(step, slope), 1.0));
    }
    return max(abs(at.x - 0.5), abs(at.y - 0.5)) < 0.5 ? lit / TAPS : 1.0;
}

void main() {
#ifdef ON_MESH
    vec3 n = normalize(world_normal) * (gl_FrontFacing ? 1.0 : -1.0), place = world_place;
#else
    vec3 n = vec3(0.0, 1.0, 0.0), place = vec3(in_metres.x, 0.0, in_metres.y) / max(-ray.y, 1e-6);
#endif
    vec3 without = ambient_at(n) + 1e-6, lost = vec3(0.0);
    for (int light = 0; light < LIGHTS; light++) {
        vec3 direct = light_colour[light].rgb * max(dot(n, light_way[light].xyz), 0.0);
#ifdef STAND_INS
        direct *= unshaded(light, 1, place + n * (2.0 * light_map[light].x / light_map[light].z), n);
#endif
        without += direct;
        lost += direct * (1.0 - unshaded(light, 0, place, n));
    }
#ifdef ON_MESH
    if (world_place.y < -0.001) discard;
#endif
    result = vec4(1.0 - lost / without, 1.0);
}
