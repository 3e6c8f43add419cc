"""The kinds of server, and what to tell the owner of each."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Kind:
    name: str
    # Remedies. The first is formatted with n_ctx, slots and their product, total.
    resize: str
    set_template: str
    parse_tools: str
    keep_cache: str
    # The flags without which it does not report these.
    template_flag: str | None = None
    cache_flag: str | None = None
    caches_blocks: bool = False


LLAMA = Kind(
    "llama-server",
    resize="Start llama-server with -c {total} -np {slots}.",
    set_template="--chat-template-file",
    parse_tools="Start llama-server with --jinja and without --skip-chat-parsing, and with a "
    "template that matches the model.",
    keep_cache="Start llama-server without --no-cache-prompt. A sliding-window or hybrid model "
    "also needs --swa-full, or --ctx-checkpoints above 0.",
)
OLLAMA = Kind(
    "Ollama",
    resize="Start Ollama with OLLAMA_CONTEXT_LENGTH={n_ctx}, or set num_ctx in the Modelfile.",
    set_template="TEMPLATE in the Modelfile",
    parse_tools="Use a model for which `ollama show` lists tools, with its own TEMPLATE.",
    keep_cache="Keep the model loaded (OLLAMA_KEEP_ALIVE) and other clients off it. Ollama "
    "releases after 0.33.2 report cached tokens.",
)
VLLM = Kind(
    "vLLM",
    resize="Start vLLM with --max-model-len {n_ctx}.",
    set_template="--chat-template",
    parse_tools="Start vLLM with --enable-auto-tool-choice and the model's --tool-call-parser.",
    keep_cache="Start vLLM with --enable-prefix-caching.",
    template_flag="--enable-tokenizer-info-endpoint",
    cache_flag="--enable-prompt-tokens-details",
    caches_blocks=True,
)
SGLANG = Kind(
    "SGLang",
    resize="Start SGLang with --context-length {n_ctx}.",
    set_template="--chat-template",
    parse_tools="Start SGLang with the model's --tool-call-parser.",
    keep_cache="Start SGLang without --disable-radix-cache.",
    cache_flag="--enable-cache-report",
    caches_blocks=True,
)
LM_STUDIO = Kind(
    "LM Studio",
    resize="Load the model with `lms load --context-length {n_ctx} --parallel {slots}`.",
    set_template="the model's Prompt Template setting",
    parse_tools="Use a model that LM Studio marks as trained for tool use.",
    keep_cache="Keep the model loaded and other clients off it, and update its runtime.",
)
