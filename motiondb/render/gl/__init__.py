"""The OpenGL passes. Pictures are drawn with their top row first, so none needs turning over."""
