"""Reading the authors' checkpoint into the network, tensor by tensor."""

import re
from contextlib import suppress
from pathlib import Path

import torch
from torch import Tensor

from afrda_segmentation import InputError
from afrda_training.networks.mit import MIT_SIZES
from afrda_training.published.network import PublishedAfrda

CLASSIFIER = "decode_head.head.conv_seg.weight"
FIRST_LAYER = "backbone.patch_embed1.proj.weight"
REFINEMENT = "decode_head.DualA."
SHOWN_NAMES = 8
# From this network's names to theirs, applied in order.
RENAMINGS = (
    (r"^encoder\.stages\.(\d)\.patch_embeddings", r"backbone.patch_embed<\1+1>"),
    (r"^encoder\.stages\.(\d)\.layer_norm", r"backbone.norm<\1+1>"),
    (r"^encoder\.stages\.(\d)\.blocks", r"backbone.block<\1+1>"),
    ("layernorm_before", "norm1"),
    ("layernorm_after", "norm2"),
    (r"attention\.q_proj", "attn.q"),
    (r"attention\.[kv]_proj", "attn.kv"),
    (r"attention\.o_proj", "attn.proj"),
    (r"attention\.sequence_reduction\.sequence_reduction", "attn.sr"),
    (r"attention\.sequence_reduction", "attn"),
    ("layer_norm", "norm"),
    (r"^head\.local", "head.fuse_layer.aspp_modules.0"),
    (r"^head\.spatial\.(\d)", r"head.fuse_layer.aspp_modules.<\1+1>.depthwise_conv"),
    (r"^head\.pointwise\.(\d)", r"head.fuse_layer.aspp_modules.<\1+1>.pointwise_conv"),
    (r"^head\.bottleneck", "head.fuse_layer.bottleneck"),
    (r"norms\.\d", "bn"),
    (r"^scale_attention\.fusion", "scale_attention.fuse_layer.conv"),
    (r"^scale_attention\.norm", "scale_attention.fuse_layer.bn"),
    (r"projections\.(\d)", r"embed_layers.\1.proj"),
    ("classifier", "conv_seg"),
    (r"^(head|scale_attention)", r"decode_head.\1"),
    (r"^refinement\.class_reduction", f"{REFINEMENT}reduce_attention_map"),
    (r"^refinement\.spatial_attention", f"{REFINEMENT}hr_feature_attn"),
    (r"^refinement\.balance", f"{REFINEMENT}alpha"),
)


class _Inert:
    """Stands in for whatever else the pickle asks for, such as a palette's NumPy array."""

    def __init__(self, *_: object) -> None: ...

    def __setstate__(self, _: object) -> None: ...


def read_tensors(path: Path) -> dict[str, Tensor]:
    """The student's. The teacher's and the frozen encoder's copies are left out."""
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    foreign = []
    with suppress(Exception):  # loading says what is wrong with the file
        foreign = torch.serialization.get_unsafe_globals_in_checkpoint(path)
    try:
        with torch.serialization.safe_globals(
            [(type("Inert", (_Inert,), {}), one) for one in foreign]
        ):
            stored = torch.load(path, map_location="cpu", weights_only=True)
        entries = stored.get("state_dict", stored).items()
        named = {name.removeprefix("module."): value for name, value in entries}
    except Exception as error:  # PyTorch's errors here share no base, and advise unsafe loading
        raise InputError(
            f"{path} is damaged, is no PyTorch checkpoint, or cannot be read without running its "
            f"code ({type(error).__name__})"
        ) from error
    tensors = {
        name.removeprefix("model."): value
        for name, value in named.items()
        if isinstance(value, Tensor)
        and not name.startswith(("ema_model.", "imnet_model."))
        and not name.endswith("num_batches_tracked")
    }
    _refuse("lacks", [name for name in (FIRST_LAYER, CLASSIFIER) if name not in tensors])
    return tensors


def _their_name(name: str) -> str:
    for ours, theirs in RENAMINGS:
        name = re.sub(ours, theirs, name)
    return re.sub(r"<(\d)\+1>", lambda counted: str(int(counted[1]) + 1), name)


def _their_shape(name: str, ours: Tensor) -> tuple[int, ...]:
    if ".kv." in name:
        return (2 * len(ours), *ours.shape[1:])
    return tuple(ours.shape[:2] if "embed_layers" in name else ours.shape)


def _refuse(problem: str, names: list[str]) -> None:
    if names:
        more = f", and {len(names) - SHOWN_NAMES} more" if len(names) > SHOWN_NAMES else ""
        raise InputError(f"the checkpoint {problem}: {', '.join(names[:SHOWN_NAMES])}{more}")


def nearest_encoder(tensors: dict[str, Tensor]) -> str:
    blocks = {found[0] for name in tensors if (found := re.match(r"backbone\.block\d\.\d+", name))}

    def misfit(encoder: str) -> tuple[bool, int]:
        widths, depths = MIT_SIZES[encoder]
        return widths[0] != len(tensors[FIRST_LAYER]), abs(sum(depths) - len(blocks))

    return min(MIT_SIZES, key=misfit)


def build_network(tensors: dict[str, Tensor], window: int | None, afr: bool) -> PublishedAfrda:
    network = PublishedAfrda(nearest_encoder(tensors), len(tensors[CLASSIFIER]), window, afr)
    state = {name: one for name, one in network.state_dict().items() if one.is_floating_point()}
    theirs = {name: _their_name(name) for name in state}
    shapes = {theirs[name]: _their_shape(theirs[name], one) for name, one in state.items()}
    given = {name: one for name, one in tensors.items() if afr or not name.startswith(REFINEMENT)}
    _refuse("lacks", [name for name in shapes if name not in given])
    _refuse("has tensors that AFRDA does not", [name for name in given if name not in shapes])
    misshapen = {name: tuple(one.shape) for name, one in given.items() if one.shape != shapes[name]}
    _refuse(
        "has wrong shapes",
        [f"{name} is {one}, not {shapes[name]}" for name, one in misshapen.items()],
    )
    _refuse("is not finite in", [name for name, one in given.items() if not one.isfinite().all()])
    for name, ours in state.items():
        tensor = given[theirs[name]]
        if ".kv." in theirs[name]:
            keys, values = tensor.chunk(2)
            tensor = keys if "k_proj" in name else values
        ours.copy_(tensor.reshape(ours.shape))
    return network.eval()
