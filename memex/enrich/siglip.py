"""SigLIP B/16 (Zhai et al., 2023): pictures and sentences as unit vectors in one space."""

import string
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from memex.arrays import Bits, Floats, Pixels
from memex.enrich.extras import require
from memex.enrich.vectors import projection_for, without
from memex.errors import ModelError
from memex.index.kinds import DESCRIPTION
from memex.models import Models
from memex.vision.drawings import dead_leaves
from memex.vision.runtime import Network, has_gpu
from memex.vision.signatures import Projection, normalise, to_bits

REPOSITORY = "google/siglip-base-patch16-224"
SIDE = 224
_PATCH_SIDE = 16
_GRID = SIDE // _PATCH_SIDE
_TOKENS = 64
_END = 1  # ends a sentence, and pads it
_EMPTY_SENTENCES = ("a photo", "a picture of something", "an image", "a view", "a thing", "a scene")
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


class Siglip:
    """Each tower is loaded when it is first used: enriching needs only one, and a search only the other."""

    def __init__(self, models: Models) -> None:
        self._models = models
        self._sentencepiece = require("sentencepiece", "text")
        self._weights = models.fetch(REPOSITORY, "model.safetensors")
        self._tokenizer_file = models.fetch(REPOSITORY, "spiece.model")
        self.description = lru_cache(maxsize=256)(self._description)

    def picture(self, pixels: Pixels) -> Floats:
        scaled = np.asarray(Image.fromarray(pixels).resize((SIDE, SIDE), Image.Resampling.BICUBIC))
        patches = scaled.reshape(_GRID, _PATCH_SIDE, _GRID, -1).swapaxes(1, 2).reshape(1, _GRID**2, -1)
        return normalise(self._picture_tower.run(patches=patches / np.float32(127.5) - 1)[0].ravel())

    def _description(self, text: str) -> Floats:
        """The model learned from captions, so a bare word or two gains from being read as one as well."""
        return normalise(self.sentence(text) + self.sentence(f"a photo of {text}"))

    def sentence(self, text: str) -> Floats:
        plain = text.encode(errors="ignore").decode().lower().translate(_NO_PUNCTUATION)  # as in training
        tokens = self._tokenizer.encode(plain)[: _TOKENS - 1]
        embedded = self._word_table[tokens + [_END] * (_TOKENS - len(tokens))].astype(np.float32)
        return normalise(self._sentence_tower.run(words=embedded[None])[0].ravel())

    def signature_of(self, sentence: Floats) -> Bits:
        """To compare with pictures' signatures. What all sentences share would only add noise to it."""
        return to_bits(self.projection.apply(without(self._any_sentence, sentence)))

    @cached_property
    def projection(self) -> Projection:
        def build() -> bytes:
            random = np.random.RandomState(0)
            drawn = np.stack([self.picture(dead_leaves(random)) for _ in range(16)])
            return projection_for(DESCRIPTION, drawn).to_bytes()

        return Projection.load(self._models.derived(self._weights, "siglip-projection-v1.npz", build))

    @cached_property
    def _any_sentence(self) -> Floats:
        def build() -> bytes:
            return normalise(np.sum([self.sentence(text) for text in _EMPTY_SENTENCES], axis=0)).tobytes()

        return np.fromfile(
            self._models.derived(self._weights, "siglip-any-sentence-v1.f32", build), np.float32
        )

    def _derived(self, name: str, builder: str, **options: bool) -> Path:
        def build() -> bytes:
            from memex.enrich import siglip_graphs  # only a first run pays for importing onnx

            return bytes(getattr(siglip_graphs, builder)(self._weights, **options))

        return self._models.derived(self._weights, name, build)

    def _tower(self, side: str) -> Network:
        quantise = not has_gpu()
        name = f"siglip-{side}-{'int8' if quantise else 'float'}-v1.onnx"
        return Network(self._derived(name, f"{side}_graph", quantise=quantise))

    @cached_property
    def _picture_tower(self) -> Network:
        return self._tower("picture")

    @cached_property
    def _sentence_tower(self) -> Network:
        return self._tower("sentence")

    @cached_property
    def _word_table(self) -> Any:
        """Mapped, not loaded: a sentence reads a few of its 32,000 rows."""
        return np.load(self._derived("siglip-words-v1.npy", "word_table"), mmap_mode="r")

    @cached_property
    def _tokenizer(self) -> Any:
        try:
            return self._sentencepiece.SentencePieceProcessor(model_file=str(self._tokenizer_file))
        except (OSError, RuntimeError) as error:
            raise ModelError(f"{self._tokenizer_file} is damaged ({error}).") from error
