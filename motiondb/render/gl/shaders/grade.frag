// From linear light to the finished picture.
in vec2 share;

uniform sampler2D source, halved, blurred;
uniform vec3 gain;
uniform vec3 grade;  // the vignette, the contrast and the saturation

out vec4 result;

// From the four nearest blurred pixels, and mostly from those that lie as deep as this one.
vec4 enlarged(float blur) {
    vec2 at = 0.5 * gl_FragCoord.xy - 0.5;
    vec4 sum = vec4(0.0);
    float total = 0.0;
    for (int i = 0; i < 4; i++) {
        vec2 corner = floor(at) + vec2(i & 1, i >> 1), near = 1.0 - abs(at - corner);
        ivec2 pixel = clamp(ivec2(corner), ivec2(0), textureSize(blurred, 0) - 1);
        float apart = texelFetch(halved, pixel, 0).a - blur;
        float weight = near.x * near.y / (0.1 + apart * apart);
        sum += weight * texelFetch(blurred, pixel, 0);
        total += weight;
    }
    return sum / total;
}

void main() {
    vec4 own = texelFetch(source, ivec2(gl_FragCoord.xy), 0);
    vec3 colour = own.rgb;
#ifdef DEFOCUS
    vec4 soft = enlarged(own.a);
    colour = mix(colour, soft.rgb, smoothstep(0.6, 2.0, max(abs(own.a), soft.a)));
#endif
    vec2 off = (2.0 * share - 1.0) * normalize(picture.xy);
    float falling = dot(off, off);
    colour *= gain * (1.0 - grade.x * falling * (1.5 - 0.5 * falling) * sqrt(falling));
    colour = max(mix(vec3(dot(colour, vec3(0.2126, 0.7152, 0.0722))), colour, grade.z), 0.0);
#ifdef CONTRAST
    colour = 0.18 * pow(colour / 0.18 + 1e-9, vec3(grade.y));  // about mid-grey
#endif
    result = vec4(encoded(colour), 1.0);
}
