"""What an export holds. Each format is one file here and one line of FORMATS."""

from workspace.formats.argilla import ArgillaFormat
from workspace.formats.format import Format
from workspace.formats.hf import HuggingFace
from workspace.formats.llama_factory import LlamaFactory
from workspace.formats.trl import Trl
from workspace.formats.vision_llm_alignment import VisionLlmAlignment

FORMATS: dict[str, type[Format]] = {
    "hf": HuggingFace,
    "argilla": ArgillaFormat,
    "trl": Trl,
    "llama-factory": LlamaFactory,
    "vision-llm-alignment": VisionLlmAlignment,
}
