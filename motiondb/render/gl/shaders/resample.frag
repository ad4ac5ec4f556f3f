// A texture stretched over the viewport.
noperspective in vec2 share;

uniform sampler2D source;
uniform vec4 window;  // the source's coordinates at the first corner, and their change to the last

out vec4 result;

void main() {
    result = texture(source, window.xy + share * window.zw);
}
