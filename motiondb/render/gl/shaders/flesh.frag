// Skin. skin.vert has lit all but what is sharp: the first light's sheen, and wet trails.
// The result is as body.frag's.
in vec3 world_normal;
in vec3 halfway;      // between the first light and the eye
in vec3 under;        // the light that comes back out of the skin
in vec3 sheen;        // and what its oil mirrors of the other lights and the sky
in vec2 gloss;        // the strength and the width of the first light's sheen
flat in vec3 first_colour;

#ifdef GHOST
in float opacity;
#else
const float opacity = 1.0;
#endif
#ifdef WET
in vec4 in_chart;          // then how much a trail mirrors of the first light, and of the sky
uniform sampler2D trails;  // as trails.frag draws it
const vec3 SOAKED = vec3(0.33, 0.4, 0.38);  // what wet skin loses
#endif

out vec4 result;

void main() {
    float shine = gloss.x * skin_lobes(world_normal, halfway, gloss.y);
#ifdef WET
    vec4 water = texture(trails, in_chart.xy);
    vec3 sum = under * (1.0 - water.r * SOAKED + 0.35 * water.a) + water.b * in_chart.w;
    shine += water.g * in_chart.z;
#else
    vec3 sum = under;
#endif
    sum += sheen + shine * first_colour;
    result = vec4(sqrt(max(toned(sum), 0.0)), 1.0) * opacity;
}
