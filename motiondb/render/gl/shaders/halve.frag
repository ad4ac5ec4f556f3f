// The mean of four pixels, or of those that are as blurred as the first, so that edges stay apart.
uniform sampler2D source;

out vec4 result;

void main() {
    ivec2 corner = 2 * ivec2(gl_FragCoord.xy), last = textureSize(source, 0) - 1;
    vec4 first = texelFetch(source, corner, 0), sum = first;
    float count = 1.0;
    for (int i = 1; i < 4; i++) {
        vec4 other = texelFetch(source, min(corner + ivec2(i & 1, i >> 1), last), 0);
        float alike = float(abs(other.a - first.a) < 1.0);
        sum += alike * other;
        count += alike;
    }
    result = sum / count;
}
