import numpy as np
import pytest
import timm
import torch
from safetensors.torch import save_file
from scipy import ndimage

from afrda_segmentation import InputError
from afrda_training.datasets.labelled import ClassSet
from afrda_training.losses import Batch, SegmentationLoss
from afrda_training.networks.afr import FeatureRefinement, high_frequencies, uncertainty
from afrda_training.networks.afrda import Afrda
from afrda_training.networks.crops import DetailCrops
from afrda_training.networks.encoders import build_encoder
from afrda_training.recipe import NetworkSettings, Stage
from afrda_training.taxonomy import Taxonomy

CROPS = DetailCrops([(0, 8), (32, 64), (16, 0)], input_height=64)


@pytest.fixture
def rgb():
    torch.manual_seed(0)
    return 255 * torch.rand(3, 3, 64, 128)


@pytest.fixture(params=[("mobilenetv3_large_100", "light"), ("resnet10t", "daformer")])
def network(request, rgb):
    encoder, head = request.param
    network = Afrda(NetworkSettings(encoder=encoder, pretrained=False, head=head, head_width=16), 5)
    with torch.no_grad():  # untrained running statistics would flatten every feature
        for _ in range(25):
            network(rgb, CROPS)
    return network


@pytest.mark.parametrize("crops", [CROPS, None])
def test_every_parameter_gets_a_gradient(network, rgb, crops):
    batch = Batch.weighing(1.0, rgb, torch.randint(0, 5, (3, 64, 128)))
    SegmentationLoss(Stage(), Taxonomy(ClassSet.named("abcde", ["a", "b"])))(
        network(rgb, crops), batch, crops
    ).backward()
    assert all(parameter.grad is not None for parameter in network.parameters())
    for name, parameter in network.refinement.named_parameters():
        assert parameter.grad.abs().sum() > 0, name


def test_uncertainty_separates_sure_from_unsure_pixels():
    logits = torch.zeros(1, 8, 1, 2)
    logits[0, 3, 0, 0] = 12
    sure, unsure = uncertainty(logits).flatten().tolist()
    assert sure < 0.001
    assert unsure == pytest.approx(7 / 8)


@pytest.mark.parametrize("cropped", [True, False])
def test_an_image_does_not_depend_on_its_batch(network, rgb, cropped):
    network.eval()
    with torch.no_grad():
        together = network(rgb, CROPS if cropped else None).fused
        assert not torch.allclose(together[0], together[1], atol=1e-2)
        for index, corner in enumerate(CROPS.corners):
            alone = network(rgb[index : index + 1], DetailCrops([corner], 64) if cropped else None)
            torch.testing.assert_close(alone.fused[0], together[index], atol=1e-3, rtol=1e-3)


def test_afr_gets_each_images_context_logits_under_its_own_crop(network, rgb):
    received = []
    network.refinement.register_forward_pre_hook(lambda _, inputs: received.append(inputs[1]))
    context = network(rgb, CROPS).context
    assert torch.equal(received[0][0], context[0, :, 0:4, 1:9])
    assert torch.equal(received[0][1], context[1, :, 4:8, 8:16])


def test_outside_the_crop_only_the_context_speaks(network, rgb):
    logits = network(rgb, CROPS)
    context = torch.nn.functional.interpolate(logits.context, scale_factor=2, mode="bilinear")
    torch.testing.assert_close(logits.fused[0, :, 10:], context[0, :, 10:])
    assert not torch.allclose(logits.fused[0, :, :8, 2:18], context[0, :, :8, 2:18], atol=1e-2)


def test_a_border_is_not_an_edge():
    assert high_frequencies(torch.full((1, 1, 9, 20), 7.0)).abs().max() < 1e-5


def test_afr_follows_equations_8_to_18():
    torch.manual_seed(1)
    afr = FeatureRefinement([6] * 4, class_count=4).requires_grad_(False)
    afr.balance.fill_(0.7)
    pyramid, context = list(torch.randn(4, 1, 6, 20, 24)), 3 * torch.randn(1, 4, 20, 24)
    refined, (probe, cala, _) = afr(pyramid, context)

    def sigmoid(values):
        return 1 / (1 + np.exp(-values))

    def sharp(values):
        both = np.stack([values, np.ones_like(values)])
        smooth, weight = ndimage.gaussian_filter(both, 2, mode="constant", radius=6, axes=(1, 2))
        return values - smooth / weight

    def doubt(logits):
        odds = np.exp(logits[0].numpy())
        return 1 - odds.max(axis=0) / odds.sum(axis=0)

    reduced, features = afr.class_reduction(context)[0, 0].numpy(), pyramid[2][0].numpy()
    a1 = sigmoid(sigmoid(reduced) * sigmoid(doubt(probe)) + sharp(reduced))
    pooled, conv = features.mean(axis=0), afr.spatial_attention
    a_hr = ndimage.correlate(pooled + sharp(pooled), conv.weight[0, 0].numpy(), mode="constant")
    a2 = sigmoid((a_hr + conv.bias.item()) * np.exp(-doubt(context)))
    final = sigmoid(0.7) * a1 + (1 - sigmoid(0.7)) * a2
    np.testing.assert_allclose(refined[2][0], features * final + features, atol=1e-4)
    np.testing.assert_allclose(cala[0, 0], a1, atol=1e-5)


@pytest.mark.parametrize("frozen", [True, False])
def test_dinov2_is_tuned_unless_it_is_frozen(rgb, frozen):
    network = Afrda(NetworkSettings(encoder="dinov2-small", pretrained=False, frozen=frozen), 5)
    fused = network.train()(rgb, CROPS).fused
    assert fused.shape == (3, 5, 16, 32)
    fused.square().mean().backward()
    assert network.head.classifier.weight.grad.abs().sum() > 0
    assert (network.encoder.vit.embeddings.cls_token.grad is None) == frozen
    assert network.encoder.training != frozen


def test_encoder_weights_load_from_a_local_folder(tmp_path):
    resnet, (dino, _) = timm.create_model("resnet10t"), build_encoder("dinov2-small", False)
    with pytest.raises(InputError, match="hf download timm/resnet10t"):
        build_encoder("resnet10t", True, tmp_path)
    dino.vit.save_pretrained(tmp_path / "dinov2-small")
    (tmp_path / "resnet10t").mkdir()
    save_file(resnet.state_dict(), tmp_path / "resnet10t" / "model.safetensors")
    loaded, _ = build_encoder("resnet10t", True, tmp_path)
    assert torch.equal(loaded.layer1[0].conv1.weight, resnet.layer1[0].conv1.weight)
    loaded, _ = build_encoder("dinov2-small", True, tmp_path)
    torch.testing.assert_close(loaded.state_dict(), dino.state_dict())

    save_file(resnet.state_dict(), tmp_path / "dinov2-small" / "model.safetensors")
    with pytest.raises(InputError, match="does not hold the weights of dinov2-small"):
        build_encoder("dinov2-small", True, tmp_path)
