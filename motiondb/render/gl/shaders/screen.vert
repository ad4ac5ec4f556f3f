// The whole viewport, as a strip of four corners.
out vec2 share;

void main() {
    share = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    gl_Position = vec4(2.0 * share - 1.0, 0.0, 1.0);
}
