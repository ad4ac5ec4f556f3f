"""An X3D H-Anim humanoid (ISO/IEC 19774 and 19775, in the XML encoding), as a glTF document.

Every transform is worked into the vertices and the joints' places, so the result is one skin in
metres whose joints have no rotation at rest. A rigid part is skinned wholly to its joint.
`writing` goes the other way, from clips and a model to X3D.
"""

from motiondb.formats.x3d.reading import document_of_x3d

__all__ = ["document_of_x3d"]
