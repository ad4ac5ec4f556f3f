// Skin: light that has scattered under it, and the sheen of its oil. The result is as body.frag's.
in vec3 world_normal;
in vec2 texture_place;
in vec4 base_here;
in vec3 to_eye;
in vec3 ambient_here, mirrored_here;
in vec3 lit_here;
flat in vec4 first_way, first_colour;
flat in vec3 finish_here;  // metallic, roughness and opacity

uniform sampler2D colour_map;
uniform mat3x2 colour_matrix;

#ifdef FLUSHED
in float damp_here;
#else
const float damp_here = 0.0;
#endif
#ifdef WET
in vec2 in_chart;
uniform sampler2D trails;  // as trails.frag draws it
#endif

out vec4 result;

// Red travels farthest in flesh: round the terminator, and into the edge of a shadow.
const vec3 WRAP = vec3(0.62, 0.3, 0.24), BLEED = vec3(0.6, 0.0, -0.1);
const vec3 GLOW = vec3(1.36, 1.08, 1.02);  // of the ambient light, which comes back out warmer
const vec3 SOAKED = vec3(0.33, 0.4, 0.38);  // what wet skin loses
const float MIRROR = 0.028;  // what skin reflects head on

vec3 scattered(float facing, float lit) {
    vec3 bent = clamp(facing + WRAP, vec3(0.0), 2.0 * WRAP);
    return max(bent * bent * (0.25 / WRAP), facing) * (lit + lit * (1.0 - lit) * BLEED);
}

// GGX, from the squared cosine to the half-way vector and the fourth power of the roughness.
float lobe(float aligned, float wide) {
    float below = aligned * (wide - 1.0) + 1.0;
    return wide / (below * below);
}

void main() {
    vec4 base = base_here;
#ifdef COLOUR_MAP
    base *= texture(colour_map, colour_matrix * vec3(texture_place, 1.0));
#endif
    vec3 n = normalize(world_normal), view = normalize(to_eye);
#ifdef TWO_SIDED
    n *= gl_FrontFacing ? 1.0 : -1.0;
#endif
    float rough = max(finish_here.y - 0.1 * damp_here, 0.2), edge = 1.0 - clamp(dot(n, view), 0.0, 1.0);
    edge *= edge;
    float wide = rough * rough * rough * rough;
    vec3 under = max(ambient_here, 0.0) * GLOW;
    vec3 sheen = max(mirrored_here, 0.0) * (MIRROR + 0.22 * edge * edge);
    for (int light = 0; light < LIGHTS; light++) {
        vec4 way = light == 0 ? first_way : light_way[light];
        vec3 colour = light == 0 ? first_colour.rgb : light_colour[light].rgb;
        float lit = clamp(lit_here[light], 0.0, 1.0);
        vec3 between = way.xyz + view;
        float facing = dot(n, way.xyz), along = dot(n, between), both = max(dot(between, between), 0.2);
        float aligned = min(along * along / both, 1.0), lamp = 0.25 * way.w * way.w;
        // A broad lobe and a tighter one, as measured skin has.
        float shine = 0.85 * lobe(aligned, wide + lamp) + 0.3 * lobe(aligned, 0.25 * wide + lamp);
        under += colour * scattered(facing, lit);
        sheen += colour * (MIRROR * shine / both * max(facing, 0.0) * lit * lit);
    }
    sheen *= 1.0 + 0.8 * damp_here;
#ifdef WET
    vec4 water = texture(trails, in_chart);
    under *= 1.0 - water.r * SOAKED + 0.35 * water.a;
    sheen += (0.5 + base.g) * (0.75 * water.g * first_colour.rgb * (0.15 + 0.85 * lit_here[0]) + 0.4 * water.b * ambient_here);
#endif
    float alpha = 1.0;
#ifdef GHOST
    alpha = finish_here.z;
    alpha += (1.0 - alpha) * alpha * edge;
#endif
#ifdef BLENDED
    alpha *= base.a;
#endif
    result = vec4(sqrt(max(toned(base.rgb * under + sheen), 0.0)) * alpha, alpha);
}
