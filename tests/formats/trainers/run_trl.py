"""Train for two steps on a `trl` export. Runs in an environment that has TRL, not this project."""

import math
import sys

from datasets import load_dataset
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForImageTextToText, AutoProcessor, AutoTokenizer
from trl import DPOConfig, DPOTrainer, SFTConfig, SFTTrainer

data = load_dataset(sys.argv[1], split="train", cache_dir="cache")
if "images" in data.column_names:
    name = "HuggingFaceTB/SmolVLM-256M-Instruct"
    processor = AutoProcessor.from_pretrained(name, do_image_splitting=False)
    config = AutoConfig.from_pretrained(name)
    config.text_config.num_hidden_layers = config.vision_config.num_hidden_layers = 1
    build = AutoModelForImageTextToText.from_config
else:
    name = "HuggingFaceTB/SmolLM2-135M-Instruct"
    processor, config = AutoTokenizer.from_pretrained(name), AutoConfig.from_pretrained(name, num_hidden_layers=1)
    build = AutoModelForCausalLM.from_config

options = {"output_dir": "run", "max_steps": 2, "per_device_train_batch_size": 2, "use_cpu": True, "bf16": False}
options |= {"report_to": [], "save_strategy": "no", "max_length": None}
common = {"train_dataset": data, "processing_class": processor}
if "chosen" in data.column_names:
    trainer = DPOTrainer(build(config).float(), build(config).float(), args=DPOConfig(**options), **common)
else:
    trainer = SFTTrainer(build(config).float(), args=SFTConfig(**options), **common)
result = trainer.train()
assert result.global_step == 2
assert math.isfinite(result.training_loss)
print(f"\naccepted {len(trainer.train_dataset)}")
