// From linear light to the finished picture.
noperspective in vec2 share;

uniform sampler2D source, blurred;
uniform vec3 gain;
uniform vec3 grade;  // the vignette, the contrast and the saturation

out vec4 result;

void main() {
    vec3 colour = texelFetch(source, ivec2(gl_FragCoord.xy), 0).rgb;
#ifdef DEFOCUS
    vec4 soft = textureLod(blurred, share, 0.0);
    colour = mix(colour, soft.rgb, smoothstep(0.6, 2.0, soft.a));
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
