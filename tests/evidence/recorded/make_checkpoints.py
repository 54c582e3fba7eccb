"""Have PyTorch DCP, the Hugging Face Trainer and Orbax save checkpoints, and list them. Count small models too.

Run it in an environment of its own, with torch, transformers, accelerate and orbax-checkpoint.
"""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
import torch.distributed as dist
import torch.distributed.checkpoint as dcp

HERE = Path(__file__).parent
INTERVAL = 3  # seconds
SMALL = {
    "vocab_size": 101,
    "hidden_size": 48,
    "intermediate_size": 70,
    "num_hidden_layers": 5,
    "num_attention_heads": 6,
    "num_key_value_heads": 2,
    "pad_token_id": 0,
    "bos_token_id": 1,
    "eos_token_id": 2,
}
BIASED = {"attention_bias": True, "head_dim": 10}
EXPERTS = {"num_experts": 7, "moe_intermediate_size": 22, "num_experts_per_tok": 2}
LATENT = {"n_routed_experts": 8, "n_shared_experts": 2, "moe_intermediate_size": 22, "num_key_value_heads": 6}
LATENT |= {"kv_lora_rank": 12, "qk_rope_head_dim": 4, "qk_nope_head_dim": 6, "v_head_dim": 14}
MODELS = [
    ("llama", {}),
    ("llama", BIASED | {"mlp_bias": True, "tie_word_embeddings": True}),
    ("mistral", {"head_dim": 10}),
    ("mixtral", {"num_local_experts": 7}),
    ("granite", {"attention_bias": True, "mlp_bias": True}),
    ("granitemoe", {"num_local_experts": 7, "attention_bias": True}),
    ("qwen2", {}),
    ("qwen2_moe", EXPERTS | {"shared_expert_intermediate_size": 30, "decoder_sparse_step": 2}),
    ("qwen3", BIASED),
    ("qwen3_moe", EXPERTS | {"head_dim": 10, "mlp_only_layers": [0]}),
    ("gemma", {"head_dim": 10}),
    ("gemma2", BIASED),
    ("gemma3_text", {"head_dim": 10}),
    ("phi3", {}),
    ("olmo2", {}),
    ("deepseek_v3", LATENT | {"q_lora_rank": 16, "first_k_dense_replace": 2}),
    ("deepseek_v3", LATENT | {"q_lora_rank": None, "first_k_dense_replace": 1}),
]


def listing(folder, name):
    command = ["find", name, "-type", "f", "-printf", r"%s\t%T@\t%p\n"]
    (HERE / f"{name}.txt").write_bytes(subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout)


def wait_for_turn():
    time.sleep(INTERVAL - time.time() % INTERVAL)


class Killed(dcp.FileSystemWriter):
    def finish(self, metadata, results):
        os._exit(0)


def dcp_rank(rank, folder):
    """Rank 0 holds 3 MB and rank 1 holds 1 MB. Both end in the middle of the last save."""
    dist.init_process_group("gloo", init_method=f"file://{folder}/store", rank=rank, world_size=2)
    state = {f"part{rank}": torch.zeros(750_000 if rank == 0 else 250_000)}
    for step in (100, 200, 300, 400):
        dist.barrier()
        wait_for_turn()
        dcp.save(state, checkpoint_id=f"{folder}/dcp/step-{step}")
    try:
        dcp.save(state, storage_writer=Killed(f"{folder}/dcp/step-500"))
    finally:
        os._exit(0)


def trainer(folder):
    from transformers import AutoConfig, AutoModelForCausalLM, Trainer, TrainerCallback, TrainingArguments

    class Paced(TrainerCallback):
        def on_step_end(self, *_, **__):
            wait_for_turn()

    model = AutoModelForCausalLM.from_config(AutoConfig.for_model("llama", **SMALL))
    options = TrainingArguments(f"{folder}/trainer", max_steps=5, save_steps=1, save_total_limit=3, use_cpu=True)
    samples = [{"input_ids": [3, 4, 5], "labels": [3, 4, 5]}] * 8
    Trainer(model, options, train_dataset=samples, callbacks=[Paced()]).train()


def orbax(folder):
    """The listing is taken while the last save is under way."""
    import orbax.checkpoint as ocp

    state = {"weights": np.random.default_rng(0).random(100_000)}
    with ocp.CheckpointManager(f"{folder}/orbax") as manager:
        for step in (10, 20, 30):
            wait_for_turn()
            manager.save(step, args=ocp.args.StandardSave(state))
            manager.wait_until_finished()
        manager.save(40, args=ocp.args.StandardSave({"weights": np.random.default_rng(0).random(20_000_000)}))
        while not list(Path(folder).glob("orbax/40*/_CHECKPOINT_METADATA")):
            time.sleep(0.001)
        listing(folder, "orbax")


def count_models():
    from transformers import AutoConfig, AutoModelForCausalLM

    lines = []
    for kind, options in MODELS:
        config = AutoConfig.for_model(kind, **SMALL | options)
        with torch.device("meta"):
            model = AutoModelForCausalLM.from_config(config)
        saved = json.loads(config.to_json_string()) | {"architectures": [type(model).__name__]}
        lines.append(json.dumps({"parameters": model.num_parameters(), "config": saved}) + "\n")
    (HERE / "models.jsonl").write_text("".join(lines))


if __name__ == "__main__":
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    count_models()
    with tempfile.TemporaryDirectory() as scratch:
        torch.multiprocessing.spawn(dcp_rank, (scratch,), nprocs=2)
        listing(scratch, "dcp")
        trainer(scratch)
        listing(scratch, "trainer")
        orbax(scratch)
