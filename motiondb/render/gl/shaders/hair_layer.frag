// Between the bodies' multisampled layer and the hair's plain one. The farthest depth of each pixel
// goes in, so that bodies hide hair. With BACK the hair comes out, and is tested at every sample.
#ifdef BACK
uniform sampler2D colours, depths;
uniform float nearer;  // a share of the distance, by which thin hair clears the slope under it
#else
uniform sampler2DMS body_depths;
#endif

out vec4 result;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
#ifdef BACK
    result = texelFetch(colours, pixel, 0);
    float depth = texelFetch(depths, pixel, 0).r;
    gl_FragDepth = result.a > 0.0 ? depth - (1.0 - depth) * nearer : 1.0;
#else
    float depth = 0.0;
    for (int i = 0; i < SAMPLES; i++) depth = max(depth, texelFetch(body_depths, pixel, i).r);
    result = vec4(0.0);
    gl_FragDepth = depth;
#endif
}
