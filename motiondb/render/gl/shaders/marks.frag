in vec2 along;
flat in vec3 shape;
flat in vec4 ink;

uniform sampler2DMS body_depths;
uniform float rug_metres;

out vec4 result;

void main() {
    float share = clamp(along.x / max(shape.x, 1e-6), 0.0, 1.0);
    float outside = length(along - vec2(share * shape.x, 0.0)) - mix(shape.y, shape.z, share);
    float pixel = max(length(vec2(dFdx(outside), dFdy(outside))), 0.5 * fwidth(along.y));
    float cover = clamp(0.5 - outside / max(pixel, 1e-6), 0.0, 1.0), seen = SAMPLES;
    if (within(body_rect, gl_FragCoord.xy)) {
        for (int i = 0; i < SAMPLES; i++) {
            float depth = texelFetch(body_depths, ivec2(gl_FragCoord.xy), i).r;
#ifdef ON_FLOOR
            // A sole that dips under the floor hides it too, and a prop's own floor does not.
            float height = eye.y * (1.0 - (1.0 - gl_FragCoord.z) / max(1.0 - depth, 1e-9));
            seen -= float(depth < 1.0 && abs(height) >= rug_metres);
#else
            seen -= float(depth < gl_FragCoord.z);
#endif
        }
    }
    result = vec4(ink.rgb, 1.0) * (ink.a * cover * seen / SAMPLES);
}
