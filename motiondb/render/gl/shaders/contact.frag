in vec2 offset;
flat in vec3 own;  // the ball's height and radius, and where its shade has ended

uniform float strength;

out vec4 result;

void main() {
    float away = dot(offset, offset) + own.x * own.x;
    float hidden = own.x * own.y * own.y * inversesqrt(away) / away;
    float near = max(1.0 - away / (own.z * own.z), 0.0);
    result = vec4(vec3(1.0 - strength * min(hidden, 0.8) * near), 1.0);
}
