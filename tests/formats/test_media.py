import io
import struct

from motiondb.formats.media import open_media


def chunk(name, data):
    return name + struct.pack("<I", len(data)) + data


def test_a_tag_that_is_not_utf8_does_no_harm(av):
    form = chunk(b"fmt ", struct.pack("<HHIIHH", 1, 1, 8000, 16000, 2, 16))
    tags = chunk(b"LIST", b"INFO" + chunk(b"INAM", b"pli\xe9\0\0"))
    wav = chunk(b"RIFF", b"WAVE" + form + tags + chunk(b"data", bytes(1600)))
    with open_media(io.BytesIO(wav), "wav") as file:
        assert file.metadata["title"].startswith("pli")
        assert sum(frame.samples for frame in file.decode(audio=0)) == 800
