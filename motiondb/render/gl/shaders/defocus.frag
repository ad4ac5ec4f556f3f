// Each pixel gathers those whose circles of blur reach it. Alpha tells how blurred the result is.
noperspective in vec2 share;

uniform sampler2D source;

out vec4 result;

void main() {
    vec4 own = textureLod(source, share, 0.0), sum = vec4(own.rgb, abs(own.a));
    for (int tap = 0; tap < TAPS; tap++) {
        vec2 step = spiral(tap, TAPS) * focus.z;
        vec4 other = textureLod(source, share + step * picture.zw, 0.0);
        // What lies behind may not spread over something sharper in front of it.
        float radius = other.a > own.a ? min(abs(other.a), 1.5 * abs(own.a)) : abs(other.a);
        float reaches = clamp(0.5 * (radius - length(step)) + 0.5, 0.0, 1.0) * min(radius, 1.0);
        sum += mix(sum / (tap + 1.0), vec4(other.rgb, radius), reaches);
    }
    result = sum / (TAPS + 1.0);
}
