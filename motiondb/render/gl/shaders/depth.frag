#ifdef CUTOFF
in vec2 texture_place;
uniform vec4 base_colour;
uniform float cutoff;
uniform sampler2D colour_map;
uniform mat3x2 colour_matrix;
#endif

out vec4 result;

void main() {
    result = vec4(0.0);  // which blending leaves no trace of
#ifdef CUTOFF
    float alpha = texture(colour_map, colour_matrix * vec3(texture_place, 1.0)).a;
    if (alpha * base_colour.a < cutoff) discard;
#endif
}
