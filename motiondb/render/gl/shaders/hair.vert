// A corner of a strip of hair, or of the cap under the strips. All the light that reaches it is
// found here, since strips lie several deep and a processor pays for each of their pixels.
in vec3 place, tangent;  // of the strand as it is now, in head space like all below
in vec3 rest_tangent, rest_normal, rest_offset, rest_grain;
in vec4 shape;  // metres to the side, the share of that which is opaque, the depth and the tone
in vec2 uv;

uniform mat4x3 head;
uniform mat4 seen_by;
uniform vec4 looking;  // the eye's place with a w of 1, or the way to a light
uniform float sunk;    // metres away from it

out vec2 texture_place;

#ifdef LIT
uniform vec3 colour;
uniform sampler2DShadow shadows;

out vec3 scattered;
out vec2 shines;  // how strongly the key and the sky make highlights
out vec2 slants;  // the hair's cosines with the half-way vectors of those two
flat out vec3 tint, white;

// Light gets some way into hair, so the map is asked at several depths.
float unshaded(int light, vec3 world, vec3 n, float scale) {
    float sum = 0.0, texel = light_map[light].x / light_map[light].z;
    for (int tap = 0; tap < 4; tap++) {
        vec3 moved = world + n * texel + light_way[light].xyz * (0.005 + 0.006 * tap) * scale;
        vec3 at = (to_shadow[light] * vec4(moved, 1.0)).xyz;
        vec2 own = clamp(at.xy + spiral(3 - tap, 4.0) * light_colour[light].w, 0.002, 0.998);
        own.x = (own.x + light) / LIGHTS;
#ifdef STAND_INS
        own.y *= 0.5;
        sum += texture(shadows, vec3(own, at.z)) * texture(shadows, vec3(own.x, own.y + 0.5, at.z));
#else
        sum += texture(shadows, vec3(own, at.z));
#endif
    }
    return sum / 4.0;
}
#endif

// By the least rotation that takes the unit vector `from` to `to`.
vec3 turned(vec3 v, vec3 from, vec3 to) {
    vec3 both = from + to;
    return v - both * (dot(v, both) / max(1.0 + dot(from, to), 0.02)) + 2.0 * dot(v, from) * to;
}

void main() {
    float scale = length(head[0]);
    mat3 axes = mat3(head) / scale;
    vec3 t = normalize(tangent);
    // The farther hair has swung from its style, the more its outside is simply away from the head.
    vec3 outward = normalize(place - vec3(0.0, -0.005, -0.07)) * 3.0 * (1.0 - dot(t, rest_tangent));
    vec3 n = normalize(axes * (turned(rest_normal, rest_tangent, t) + outward));
    vec3 grain = normalize(axes * turned(rest_grain, rest_tangent, t));
    vec3 world = head * vec4(place + turned(rest_offset, rest_tangent, t), 1.0);
    vec3 view = normalize(looking.xyz - looking.w * world);
    // A strip lies flat on the hair under it, but turns to the eye rather than be seen edge on.
    float facing = dot(n, view);
    vec3 side = cross(grain, view + 5.0 * facing * n);
    side *= scale * shape.x * inversesqrt(dot(side, side) + 0.02);
#ifdef CORE
    side *= shape.y;
#elif defined(CASTING)
    side *= 1.7 * shape.y;
#endif
    world += side;
    gl_Position = seen_by * vec4(world - view * (sunk * scale), 1.0);
    texture_place = uv;
#ifdef LIT
    // What is seen from the head's side is deep in the hair, wherever it lies.
    float open = mix(1.0, 0.3, max(shape.z, 0.8 * smoothstep(0.15, 0.6, -facing)));
    // Light that has passed through other hairs has taken on their colour.
    vec3 hue = colour / max(max(colour.r, colour.g), max(colour.b, 1e-4));
    vec3 deep = mix(hue, vec3(1.0), 0.35 + 0.65 * open) * open;
    vec3 sum = ambient_at(normalize(n + 0.3 * view)) * deep;
    vec3 sky_way = normalize(view + vec3(0.0, 0.75, 0.0));
    vec3 key_light = vec3(0.0), sky_light = ambient_at(reflect(-view, n)) * open * open * smoothstep(-0.1, 0.5, facing);
    slants = vec2(0.0, dot(grain, normalize(sky_way + view)));
    for (int light = 0; light < LIGHTS; light++) {
        vec3 way = light_way[light].xyz, between = normalize(way + view + 1e-5);
        float lit = unshaded(light, world, n, scale), towards = dot(n, way), along = dot(grain, way);
        vec3 arriving = light_colour[light].rgb * mix(hue, vec3(1.0), lit) * (0.04 + 0.96 * lit);
        float wrapped = clamp(0.35 + 0.65 * towards, 0.0, 1.0), through = max(-dot(way, view), 0.0);
        sum += arriving * sqrt(deep) * (0.8 * wrapped * sqrt(1.0 - 0.8 * along * along)
            + 0.8 * through * through * (1.0 - abs(facing)));
        vec3 shine = light_colour[light].rgb * lit * open * smoothstep(-0.2, 0.6, towards);
        if (light == 0) {
            key_light = shine;
            slants.x = dot(grain, between);
        } else {
            sky_light += shine * max(1.0 - 6.0 * pow(abs(dot(grain, between)), 2.0), 0.0);
        }
    }
    scattered = sum * colour * shape.w;
    // Roots rise steeply, and would each catch a speck of light.
    shines = vec2(dot(key_light, vec3(0.33)), dot(sky_light, vec3(0.33))) * min(0.3 + 5.0 * uv.y, 1.0);
    white = light_colour[0].rgb * min(LIGHTS, 1) + ambient[0].rgb + 1e-4;
    white /= dot(white, vec3(0.33));
    tint = white * (0.8 * colour + 0.09 * hue * sqrt(colour));
#endif
}
