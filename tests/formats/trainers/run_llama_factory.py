"""Load a `llama-factory` export with LLaMA-Factory's own loader. Runs in an environment that has it."""

import json
import sys
from pathlib import Path

from llamafactory.data import get_dataset, get_template_and_fix_tokenizer
from llamafactory.hparams import DataArguments, ModelArguments
from llamafactory.model import load_tokenizer
from transformers import Seq2SeqTrainingArguments

folder = Path(sys.argv[1])
((name, info),) = json.loads((folder / "dataset_info.json").read_text()).items()
has_images = "images" in info["columns"]
model = ModelArguments(model_name_or_path="HuggingFaceTB/SmolLM2-135M-Instruct", cache_dir=None)
data = DataArguments(dataset=name, dataset_dir=str(folder), template="llava" if has_images else "default")
parts = load_tokenizer(model)
if has_images:
    # Its image plug-in checks the tags against the files, and wants a LLaVA processor to do it.
    from transformers import CLIPImageProcessor, LlavaProcessor

    parts["tokenizer"].add_special_tokens({"additional_special_tokens": ["<image>"]})
    parts["processor"] = LlavaProcessor(
        CLIPImageProcessor(), parts["tokenizer"], patch_size=14, vision_feature_select_strategy="full"
    )
template = get_template_and_fix_tokenizer(parts["tokenizer"], data)
training = Seq2SeqTrainingArguments(output_dir="run", use_cpu=True)
loaded = get_dataset(template, model, data, training, "rm" if info.get("ranking") else "sft", **parts)
print(f"\naccepted {len(loaded['train_dataset'])}")
