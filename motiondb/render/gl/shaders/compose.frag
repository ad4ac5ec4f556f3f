// The backdrop, darkened by the bodies' shadows, behind the bodies.
in vec3 ray;
in vec2 share, in_tiles, in_pool;
flat in vec3 floor_shown, horizon_shown, sky_change;  // sRGB

uniform sampler2D backdrop, shades;
uniform sampler2DMS bodies, body_depths;
uniform vec2 shade_shift;
uniform float weight;

out vec4 result;

const float LINE = 0.011;  // half a line's width, in tiles

float ruled(vec2 tiles) {
    vec2 pixel = fwidth(tiles), width = max(pixel * 0.6, LINE);
    // A line that is thinner than a pixel is drawn wider and paler, and in the distance not at all.
    vec2 cover = clamp(width - abs(fract(tiles + 0.5) - 0.5) + 0.5 * pixel, vec2(0.0), pixel);
    cover *= LINE / (width * pixel + 1e-9);
    return max(cover.x, cover.y) * max(1.0 - max(pixel.x, pixel.y) / FINEST_TILES, 0.0);
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float fall = max(-ray.y, 1e-6), ahead = eye.y / fall;
    // The backdrop is worked out as it will show, so most pixels need no encoding.
#ifdef PLATE
    vec3 shown = texelFetch(backdrop, pixel, 0).rgb;
    ahead = focus.x;
#ifdef RULED
    shown = mix(shown, vec3(1.0, 0.85, 0.1), ruled(in_tiles / fall) * float(ray.y < 0.0));
#endif
#else
    float clear = fall * fall / (fall * fall + dot(in_pool, in_pool));
#ifdef PROBE
    vec3 way = normalize(ray);
    vec2 at = vec2(atan(way.z, way.x) / 6.2831853 + 0.5, acos(way.y) / 3.1415927);
    vec3 far = encoded(toned(textureLod(backdrop, at, 0.0).rgb));
    clear = smoothstep(0.25, 0.7, clear);
#else
    vec3 far = horizon_shown + sky_change * clamp(ray.y, 0.0, 0.5);
#endif
    vec3 shown = floor_shown;
#ifdef RULED
    shown *= 1.0 - 0.22 * ruled(in_tiles / fall);
#endif
    shown = mix(far, shown, clear);
#endif

#if defined(SHADE) || defined(BODY) || defined(LINEAR)
    vec3 behind = decoded(shown), colour = behind;
#ifdef SHADE
    colour *= textureLod(shades, share + shade_shift, 0.0).rgb;
#endif
#ifdef BODY
    vec4 body = vec4(0.0);
    for (int i = 0; i < SAMPLES; i++) {
        vec4 one = texelFetch(bodies, pixel, i);
        body += vec4(one.rgb * one.rgb / max(one.a, 1e-3), one.a);
    }
    body /= SAMPLES;
    colour = colour * (1.0 - body.a) + body.rgb;
#ifdef LINEAR
    float depth = 1.0;
    for (int i = 0; i < SAMPLES; i++) depth = min(depth, texelFetch(body_depths, pixel, i).r);
    if (body.a > 0.0 && depth < 1.0) ahead = metres_ahead(depth);
#endif
#endif
#ifndef LINEAR
    shown = colour == behind ? shown : encoded(colour);
#endif
#endif

#ifdef LINEAR
    // Alpha is the radius of the blur, which is negative in front of the focus.
    result = weight * vec4(colour, clamp(focus.y * (1.0 - focus.x / ahead), -focus.z, focus.z));
#else
    result = vec4(shown, 1.0);
#endif
}
