// The share of its light that the floor or a stand-in keeps, with the bodies there against without.
#ifdef ON_MESH
in vec3 world_place;
in vec3 world_normal;
#else
in vec3 ray;
#endif

uniform sampler2D depths;

out vec4 result;

// Percentage-closer soft shadows: the farther the blocker, the wider the filter.
float unshaded(int light, int row, vec3 place, vec3 n, mat2 turn) {
    vec3 at = (to_shadow[light] * vec4(place, 1.0)).xyz;
    float side = light_map[light].z, result = 1.0;
    if (all(greaterThan(at.xy, vec2(0.0))) && all(lessThan(at.xy, vec2(1.0)))) {
        // How the receiver's own depth changes across the map.
        vec3 tilt = (mat3(to_shadow[light]) * n) * light_map[light].xxy;
        vec2 slope = tilt.xy * (light_map[light].x / light_map[light].y / side / max(-tilt.z, 0.1));
        float widening = light_way[light].w * light_map[light].y / light_map[light].x * side;
        vec2 middle = at.xy * side, corner = vec2(light, row) * side;
        float reach = max(light_map[light].w, 2.0), gaps = 0.0, blockers = 0.0;
        for (int tap = 0; tap < TAPS; tap++) {
            // Crowded towards the middle, so that a thin limb near the floor is not missed.
            vec2 step = spiral(tap, TAPS);
            step = turn * step * (length(step) * reach);
            float depth = texelFetch(depths, ivec2(clamp(middle + step, 0.5, side - 0.5) + corner), 0).r;
            float gap = at.z + dot(step, slope) - depth, blocks = float(gap > 0.0 && depth < 1.0);
            gaps += blocks * gap;
            blockers += blocks;
        }
        if (blockers > 0.0) {
            float radius = clamp(gaps / blockers * widening, 1.2, reach), lit = 0.0;
            for (int tap = 0; tap < TAPS; tap++) {
                vec2 step = turn * spiral(tap, TAPS) * radius;
                float depth = texelFetch(depths, ivec2(clamp(middle + step, 0.5, side - 0.5) + corner), 0).r;
                lit += float(depth >= min(at.z + dot(step, slope), 1.0));
            }
            result = lit / TAPS;
        }
    }
    return result;
}

void main() {
#ifdef ON_MESH
    if (world_place.y < -0.001) discard;
    vec3 n = normalize(world_normal) * (gl_FrontFacing ? 1.0 : -1.0), place = world_place;
#else
    vec3 n = vec3(0.0, 1.0, 0.0), place = eye.xyz + ray * (eye.y / max(-ray.y, 1e-6));
#endif
    // Four neighbours take the taps a quarter turn apart, and are then averaged.
    vec2 odd = 2.0 * mod(floor(gl_FragCoord.xy), 2.0) - 1.0;
    mat2 turn = 0.70710678 * mat2(odd.x, odd.y, -odd.y, odd.x);
    vec3 without = ambient_at(n) + 1e-6, lost = vec3(0.0);
    for (int light = 0; light < LIGHTS; light++) {
        vec3 direct = light_colour[light].rgb * max(dot(n, light_way[light].xyz), 0.0);
#ifdef STAND_INS
        float texel = light_map[light].x / light_map[light].z;
        direct *= unshaded(light, 1, place + n * 2.0 * texel, n, turn);
#endif
        without += direct;
        lost += direct * (1.0 - unshaded(light, 0, place, n, turn));
    }
    result = vec4(1.0 - lost / without, 1.0);
}
