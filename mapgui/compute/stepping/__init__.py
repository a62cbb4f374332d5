"""Learning one observation at a time."""

from mapgui.compute.stepping.steps import Steps, posterior_as_prior, step_shown, steps_of, with_step

__all__ = ["Steps", "posterior_as_prior", "step_shown", "steps_of", "with_step"]
