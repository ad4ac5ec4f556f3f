// Each pixel gathers those whose circles of blur reach it. Alpha is the blur that nearer things
// have spread over it.
uniform sampler2D source;

out vec4 result;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy), last = textureSize(source, 0) - 1;
    vec4 own = texelFetch(source, pixel, 0), sum = vec4(own.rgb, 0.0);
    for (int tap = 0; tap < TAPS; tap++) {
        vec2 step = spiral(tap, TAPS) * focus.z;
        vec4 other = texelFetch(source, clamp(ivec2(gl_FragCoord.xy + 0.5 * step), ivec2(0), last), 0);
        // What lies behind may not spread over something sharper in front of it.
        float radius = other.a > own.a ? min(abs(other.a), 1.5 * abs(own.a)) : abs(other.a);
        float reaches = clamp(0.5 * (radius - length(step)) + 0.5, 0.0, 1.0) * min(radius, 1.0);
        sum += mix(sum / (tap + 1.0), vec4(other.rgb, max(-other.a, 0.0)), reaches);
    }
    result = sum / (TAPS + 1.0);
}
