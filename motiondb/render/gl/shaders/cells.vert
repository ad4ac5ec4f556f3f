// As `screen.vert`, for rectangles of the picture.
in vec4 edges;

out vec3 ray;
out vec2 share;

void main() {
    share = mix(edges.xy, edges.zw, vec2(gl_VertexID & 1, gl_VertexID >> 1)) * picture.zw;
    vec2 corner = 2.0 * share - 1.0;
    ray = rays[0].xyz + corner.x * rays[1].xyz + corner.y * rays[2].xyz;
    gl_Position = vec4(corner, 0.0, 1.0);
}
