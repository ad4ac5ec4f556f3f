// Two highlights, after Marschner et al. (2003) and Scheuermann (2004): a white one from the hair's
// surface (R), shifted to the root, and a wider one that has been through it (TRT), to the tip.
// The result is the square root of the light, times its alpha.
in vec2 texture_place;
#ifdef LIT
in vec3 scattered;
in vec2 shines, slants;
flat in vec3 tint, white;
#endif

uniform sampler2D fibres;

out vec4 result;

const vec4 SHIFTS = vec4(0.05, -0.17, 0.05, -0.17);     // R and TRT of the key, then of the sky
const vec4 NARROWNESS = vec4(22.0, 7.0, 11.0, 4.0);
const float SURFACE = 0.1;

void main() {
    vec4 own = texture(fibres, texture_place);
#ifdef LIT
    vec4 off = slants.xxyy + SHIFTS + 0.3 * (own.g - 0.5);
    vec4 lobes = max(1.0 - off * off * NARROWNESS, 0.0);
    lobes *= lobes;
    lobes *= lobes;
    vec2 both = (shines.x * lobes.xy + shines.y * lobes.zw) * (0.25 + 1.8 * own.b);
    vec3 sum = scattered * (0.42 + own.r) + SURFACE * both.x * white + 0.5 * both.y * tint;
    result = vec4(sqrt(max(toned(sum), 0.0)) * own.a, own.a);
#else
    if (own.a < 0.2) discard;
    result = vec4(0.0);
#endif
}
