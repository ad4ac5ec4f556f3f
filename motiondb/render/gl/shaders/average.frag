// The mean of each pixel and the three to its right and below.
uniform sampler2D source;

out vec4 result;

void main() {
    ivec2 last = textureSize(source, 0) - 1;
    result = vec4(0.0);
    for (int i = 0; i < 4; i++) {
        result += 0.25 * texelFetch(source, min(ivec2(gl_FragCoord.xy) + ivec2(i & 1, i >> 1), last), 0);
    }
}
