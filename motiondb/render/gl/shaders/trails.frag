// A trail is a low ridge of water. The result is how much it darkens the skin, mirrors the first
// light, mirrors the sky, and gathers light onto the skin.
in vec2 within_piece;
in vec3 at_rest;
flat in vec2 piece;
flat in vec3 halfway, sky;
flat in vec3 to_light;

out vec4 result;

const float STEEPEST = 0.75;  // the sine of its slope at the edge

// Skin is bumpy, so a glint is narrow across the trail and long along it.
float glint(vec3 wanted, float slope, float ripple) {
    vec2 off = vec2(wanted.x - slope, wanted.y - ripple) / vec2(0.17, 0.62);
    return exp(-dot(off, off)) * smoothstep(-0.1, 0.3, wanted.z);
}

void main() {
    vec3 waves = sin(at_rest * mat3(310, 530, 200, -400, 1130, 390, 430, 290, -410));
    float ripple = dot(waves, vec3(0.4, 0.3, 0.3)), wetness = piece.y;
    // It dries from its edges, and unevenly.
    float width = (0.45 + 0.55 * wetness) * (1.0 + 0.14 * waves.z);
    float side = within_piece.y / width, beyond = max(abs(within_piece.x) - piece.x, 0.0) / width;
    float left = smoothstep(0.0, 0.65, wetness * (1.0 + 0.4 * ripple));
    float cover = left * (1.0 - smoothstep(0.7, 1.05, length(vec2(side, beyond))));
    float slope = STEEPEST * side, shine = cover * left * (1.0 - smoothstep(0.0, 0.5, beyond));
    float towards = side * clamp(2.5 * to_light.x, -1.0, 1.0);
    result = vec4(
        cover * (0.45 + 0.55 * side * side * (1.0 - smoothstep(0.0, 0.3, beyond))),
        shine * glint(halfway, slope, 0.55 * ripple),
        shine * glint(sky, slope, -0.55 * ripple),
        shine * smoothstep(0.0, 0.6, -towards)
    );
}
