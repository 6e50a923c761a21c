import json
from pathlib import Path

from audio_support import encode, signal

from stoker import fn

Path("clip.flac").write_bytes(encode(signal(8000, channels=2), "FLAC", rate=22050))
Path("train.json").write_text(json.dumps({"audio_filepath": "clip.flac", "text": "a tone"}))
encoded, _ = fn.readers.file(files=["clip.flac"])
