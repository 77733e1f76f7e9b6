import torch

from roomsight_core.training.muon import orthogonalized


def test_muon_evens_out_singular_values():
    torch.manual_seed(0)
    uneven = torch.randn(3, 40, 16) * torch.logspace(0, -1.3, 16)
    values = torch.linalg.svdvals(orthogonalized(uneven))
    assert values.min() > 0.6 and values.max() < 1.25
