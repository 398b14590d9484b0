"""How training starts and how far it steps: all that the setting `scales` decides.

docs/learners.md says why the papers' own values do harm in a short run.
"""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Scales:
    """The defaults are the papers'."""

    crops: bool = True  # Training sees a random crop, and not the whole leaf.
    papers_rate: bool = True  # Which of a method's `usual_rates` it takes.
    # Heads start as the nearest mean, and those that can be are fitted from sums, with no steps.
    fitted_heads: bool = False

    # Unic
    real_prompts: bool = False  # They start as patches of the task's leaves, and not at random.

    # FACET
    unadapted_share: float = 0  # Of the blocks, counted from the first.
    adapter_gain: float = 1  # On its random weights. The root of 6 keeps its input's variance.
    unit_tokens: bool = False  # It works in the size of each token, which grows with the depth.
    v_deviation: float = 0  # Of W_V at the start. At 0, U and V block each other's gradient.
    unused_noise: bool = True  # Contexts of later tasks get noise too, which drowns a task's own.
    adam: bool = False  # In place of SGD.
    gradient_clip: float | None = None
    summed_consistency: bool = True  # Over the dimensions, as equation 6 has it; or averaged.
    relative_cost: float = 1.4  # Of learning a photo, beside Unic's.


PAPER = Scales()
SCALES = {
    "paper": PAPER,
    "first": replace(PAPER, v_deviation=0.02, gradient_clip=1.0, summed_consistency=False),
    "adapted": Scales(
        crops=False,
        papers_rate=False,
        fitted_heads=True,
        real_prompts=True,
        unadapted_share=0.5,
        adapter_gain=6**0.5,
        unit_tokens=True,
        v_deviation=0.02,
        unused_noise=False,
        adam=True,
        relative_cost=0.9,
    ),
}
