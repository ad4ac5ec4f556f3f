// A patch of floor under a ball that hides part of the sky from it.
in vec4 ball;
in float reach;

out vec2 offset;
flat out vec3 own;

void main() {
    offset = (2.0 * vec2(gl_VertexID & 1, gl_VertexID >> 1) - 1.0) * reach;
    own = vec3(max(ball.y, 0.8 * ball.w), ball.w, reach);
    gl_Position = to_clip * vec4(ball.x + offset.x, 0.0, ball.z + offset.y, 1.0);
}
