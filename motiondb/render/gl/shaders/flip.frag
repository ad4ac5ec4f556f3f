// A picture stretched over a window, whose rows count from the bottom.
in vec2 share;

uniform sampler2D source;

out vec4 result;

void main() {
    result = texture(source, vec2(share.x, 1.0 - share.y));
}
