"""How far apart colours look, with and without each kind of colour blindness."""

import numpy as np

# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
VISIONS = {
    "usual": np.eye(3),
    "protan": [[0.152286, 1.052583, -0.204868], [0.114503, 0.786281, 0.099216], [-0.003882, -0.048116, 1.051998]],
    "deutan": [[0.367322, 0.860646, -0.227968], [0.280085, 0.672501, 0.047413], [-0.011820, 0.042940, 0.968881]],
    "tritan": [[1.255528, -0.076749, -0.178779], [-0.078411, 0.930809, 0.147602], [0.004733, 0.691367, 0.303900]],
}
_TO_CONES = [[0.412221, 0.536333, 0.051446], [0.211903, 0.680700, 0.107397], [0.088302, 0.281719, 0.629979]]
_TO_OKLAB = [[0.210454, 0.793618, -0.004072], [1.977998, -2.428592, 0.450594], [0.025904, 0.782772, -0.808676]]


def linear(colours):
    levels = np.array([list(bytes.fromhex(colour[1:])) for colour in colours]) / 255
    return np.where(levels > 0.04045, ((levels + 0.055) / 1.055) ** 2.4, levels / 12.92)


def distances(colours, vision):
    """Returns the distance in Oklab between each pair. About 0.02 is just noticeable."""
    seen = np.clip(linear(colours) @ np.transpose(VISIONS[vision]), 0, 1)
    lab = np.cbrt(seen @ np.transpose(_TO_CONES)) @ np.transpose(_TO_OKLAB)
    return np.linalg.norm(lab[:, None] - lab, axis=2)[np.triu_indices(len(lab), 1)]


def contrasts(colours, paper):
    """Returns WCAG's ratio for each colour on the paper."""
    own, behind = (linear(each) @ [0.2126, 0.7152, 0.0722] + 0.05 for each in (colours, [paper]))
    return np.maximum(own / behind, behind / own)
