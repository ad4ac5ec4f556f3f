// glTF's metallic and rough surface, under the lights and the ambient term. Alpha is premultiplied.
in vec3 world_place;
in vec3 world_normal;
in vec4 shade;
in vec2 texture_place;
flat in vec4 tint;

uniform vec4 base_colour;
uniform vec2 finish;  // metallic and roughness
uniform vec3 glow;
uniform float cutoff;
uniform sampler2D colour_map, surface_map, normal_map, glow_map;
uniform mat3x2 colour_matrix, surface_matrix, normal_matrix, glow_matrix;
uniform sampler2DShadow shadows;

out vec4 result;

const float SOFT_METRES = 0.007;  // of a body's shadows on itself

float unshaded(int light, vec3 n) {
    // Looking up a little off the surface keeps it from shading itself.
    float texel = light_map[light].x / light_map[light].z;
    float soft = max(0.9 * texel, SOFT_METRES * min(1.0, 0.3 + 15.0 * light_way[light].w));
    vec3 lifted = world_place + n * (texel + soft) + light_way[light].xyz * (0.5 * soft);
    vec3 at = (to_shadow[light] * vec4(lifted, 1.0)).xyz;
    float sum = 0.0, real = 0.0;
    for (int tap = 0; tap < TAPS; tap++) {
        vec2 own = clamp(at.xy + spiral(tap, TAPS) * (soft / light_map[light].x), 0.002, 0.998);
        own.x = (own.x + light) / LIGHTS;
#ifdef STAND_INS
        real += texture(shadows, vec3(own.x, 0.5 * own.y + 0.5, at.z));
        own.y *= 0.5;
#else
        real += 1.0;
#endif
        sum += texture(shadows, vec3(own, at.z));
    }
    return sum * real / (TAPS * TAPS);
}

#ifdef NORMAL_MAP
// The tangents come from how the place and the texture's coordinates change over the screen.
vec3 bumped(vec3 n) {
    vec2 uv = normal_matrix * vec3(texture_place, 1.0), du = dFdx(uv), dv = dFdy(uv);
    vec3 across = dFdx(world_place), down = dFdy(world_place);
    float way = du.x * dv.y - du.y * dv.x < 0.0 ? -1.0 : 1.0;
    vec3 t = way * (dv.y * across - du.y * down), b = way * (dv.x * across - du.x * down);
    t -= n * dot(n, t);
    b -= n * dot(n, b);
    vec3 bump = 2.0 * texture(normal_map, uv).xyz - 1.0;
    t *= inversesqrt(max(dot(t, t), 1e-36));
    b *= inversesqrt(max(dot(b, b), 1e-36));
    return normalize(bump.x * t + bump.y * b + max(bump.z, 0.01) * n);
}
#endif

void main() {
    vec4 base = base_colour * shade;
    vec2 own = finish;
    vec3 light_sum = glow;
#ifdef COLOUR_MAP
    base *= texture(colour_map, colour_matrix * vec3(texture_place, 1.0));
#endif
#ifdef SURFACE_MAP
    own *= texture(surface_map, surface_matrix * vec3(texture_place, 1.0)).bg;
#endif
#ifdef GLOW_MAP
    light_sum *= texture(glow_map, glow_matrix * vec3(texture_place, 1.0)).rgb;
#endif
    vec3 plain = normalize(world_normal) * (gl_FrontFacing ? 1.0 : -1.0), n = plain;
#ifdef NORMAL_MAP
    n = bumped(plain);
#endif
#ifdef CUTOFF
    if (base.a < cutoff) discard;
#endif
    vec3 view = normalize(eye.xyz - world_place);
    float facing = clamp(dot(n, view), 0.0, 1.0), rough = max(own.y, 0.12);
    float edge = (1.0 - facing) * (1.0 - facing);
    vec3 diffuse = base.rgb * (1.0 - own.x), mirror = mix(vec3(0.04), base.rgb, own.x);
    vec3 sheen = mix(mirror, max(vec3(1.0 - rough), mirror), edge * edge);
    light_sum += diffuse * ambient_at(n) + sheen * ambient_at(reflect(-view, n));
    float spread = rough * rough * rough * rough;
    for (int light = 0; light < LIGHTS; light++) {
        vec3 way = light_way[light].xyz, between = way + view;
        float lit = max(dot(n, way), 0.0), both = max(dot(between, between), 0.05);
        // GGX with Kelemen's visibility. A large light widens the highlight.
        float wide = spread + 0.25 * light_way[light].w * light_way[light].w;
        float along = dot(n, between), lobe = along * along / both * (wide - 1.0) + 1.0;
        vec3 bounced = diffuse + mirror * (wide / (lobe * lobe * both));
        light_sum += bounced * light_colour[light].rgb * (lit * unshaded(light, plain));
    }
#ifdef UNLIT
    light_sum = base.rgb;
#else
    light_sum = toned(light_sum);
#endif
    float alpha = tint.a;
#ifdef BLENDED
    alpha *= base.a;
#endif
#ifdef GHOST
    alpha += (1.0 - alpha) * alpha * edge;  // a firmer outline keeps a faint body readable
#endif
    result = vec4(light_sum * alpha, alpha);
}
