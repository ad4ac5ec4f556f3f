"""What happens in a scene. It needs no OpenGL."""
