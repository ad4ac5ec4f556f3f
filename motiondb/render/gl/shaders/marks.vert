// A stroke between two points: flat on the floor with radii in metres, or in the air in pixels.
in vec4 start;  // w: the radius
in vec4 end;
in vec4 colour;

out vec2 along;  // from the start, in the stroke's own axes
flat out vec3 shape;  // its length and its two radii
flat out vec4 ink;

void main() {
    vec2 corner = vec2(gl_VertexID & 1, 2 * (gl_VertexID >> 1) - 1);
    ink = colour;
#ifdef ON_FLOOR
    vec2 way = end.xz - start.xz;
    float span = length(way), margin = max(start.w, end.w) + 0.004 * distance(eye.xyz, start.xyz);
    way = span > 1e-6 ? way / span : vec2(1.0, 0.0);
    along = vec2(mix(-margin, span + margin, corner.x), corner.y * margin);
    vec2 at = start.xz + along.x * way + along.y * vec2(-way.y, way.x);
    shape = vec3(span, start.w, end.w);
    gl_Position = to_clip * vec4(at.x, 0.002, at.y, 1.0);
#else
    vec4 a = to_clip * vec4(start.xyz, 1.0), b = to_clip * vec4(end.xyz, 1.0);
    vec2 way = (b.xy / b.w - a.xy / a.w) * picture.xy;
    way /= max(length(way), 1e-6);
    float radius = start.w * picture.y / 720.0;
    along = vec2(0.0, corner.y * (radius + 1.0));
    shape = vec3(0.0, radius, radius);
    vec4 own = mix(a, b, corner.x);
    own.xy += vec2(-way.y, way.x) * along.y * 2.0 * picture.zw * own.w;
    gl_Position = min(a.w, b.w) > eye.w ? own : vec4(0.0, 0.0, 2.0, 1.0);
#endif
}
