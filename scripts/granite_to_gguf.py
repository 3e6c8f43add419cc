"""granite_to_gguf.py FOLDER OUTPUT: a dense Granite 4.0 checkpoint as a Q8_0 GGUF file.

llama.cpp's own converter needs PyTorch; this one model needs only the `gguf` package.
scripts/llama-server runs it in a private environment.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np

Q8 = gguf.GGMLQuantizationType.Q8_0


def describe_model(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_name("Granite 4.0 350M")
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    for key, add in {
        "attention_multiplier": writer.add_attention_scale,
        "embedding_multiplier": writer.add_embedding_scale,
        "hidden_size": writer.add_embedding_length,
        "logits_scaling": writer.add_logit_scale,
        "max_position_embeddings": writer.add_context_length,
        "num_attention_heads": writer.add_head_count,
        "num_hidden_layers": writer.add_block_count,
        "num_key_value_heads": writer.add_head_count_kv,
        "residual_multiplier": writer.add_residual_scale,
        "rms_norm_eps": writer.add_layer_norm_rms_eps,
        "rope_theta": writer.add_rope_freq_base,
        "shared_intermediate_size": writer.add_feed_forward_length,
        "vocab_size": writer.add_vocab_size,
    }.items():
        add(config[key])


def describe_tokenizer(writer: gguf.GGUFWriter, folder: Path, size: int) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    known = {i: (text, gguf.TokenType.NORMAL) for text, i in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        hidden = added["special"] or added["content"].startswith("<|")
        kind = gguf.TokenType.CONTROL if hidden else gguf.TokenType.USER_DEFINED
        known[added["id"]] = (added["content"], kind)
    table = [known.get(i, (f"[PAD{i}]", gguf.TokenType.UNUSED)) for i in range(size)]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("dbrx")
    writer.add_token_list([text for text, _ in table])
    writer.add_token_types([kind for _, kind in table])
    # The merges, the special tokens and the chat template.
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def read_safetensors(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    with path.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        data = np.memmap(path, "<u2", "r", offset=file.tell())
    header.pop("__metadata__", None)
    for name, entry in header.items():
        if entry["dtype"] != "BF16":
            sys.exit(f"{path}: {name} is {entry['dtype']}, and only BF16 can be converted")
        start, end = entry["data_offsets"]
        # A bfloat16 is the upper half of a float32.
        widened = np.asarray(data[start // 2 : end // 2], np.uint32) << 16
        yield name, widened.view(np.float32).reshape(entry["shape"])


def as_llama(folder: Path, config: dict[str, Any]) -> Iterator[tuple[str, np.ndarray]]:
    """The tensors under Llama's names and in llama.cpp's layout."""
    rotary = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, tensor in read_safetensors(folder / "model.safetensors"):
        part = name.split(".")[-2]
        if part in rotary:
            # Each head's two halves become interleaved pairs.
            halves = tensor.reshape(rotary[part], 2, -1, tensor.shape[1])
            yield name, halves.swapaxes(1, 2).reshape(tensor.shape)
        elif part == "input_linear":
            for role, half in zip(("gate", "up"), np.split(tensor, 2), strict=True):
                yield name.replace("shared_mlp.input_linear", f"mlp.{role}_proj"), half
        else:
            yield name.replace("shared_mlp.output_linear", "mlp.down_proj"), tensor


def convert(folder: Path, output: Path) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    writer = gguf.GGUFWriter(output, "granite")
    describe_model(writer, config)
    describe_tokenizer(writer, folder, config["vocab_size"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in as_llama(folder, config):
        target = names.get_name(name, try_suffixes=[".weight"])
        if tensor.ndim == 1:
            writer.add_tensor(target, tensor)
        else:
            writer.add_tensor(target, gguf.quants.quantize(tensor, Q8), raw_dtype=Q8)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    convert(*map(Path, sys.argv[1:]))
