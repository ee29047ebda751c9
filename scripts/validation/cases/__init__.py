"""Every case, by section of the manual."""

from validation.cases import (
    ahmed,
    cavity,
    channel,
    conduction,
    curved_walls,
    decay,
    ducts,
    interfaces,
    moving_bodies,
    refined_bodies,
    scalars,
    shear_laws,
    spheres,
    wall_model,
)

SECTIONS = {
    "Lid-driven cavities": cavity.CASES,
    "Decaying flows": decay.CASES,
    "Channels, inlets and outlets": channel.CASES,
    "Curved walls": curved_walls.CASES + spheres.CASES,
    "Openings and blood": ducts.CASES + shear_laws.CASES,
    "Heat and species": scalars.CASES,
    "Heat in solids": conduction.CASES,
    "Grid refinement": interfaces.CASES + refined_bodies.CASES,
    "Modelled walls": wall_model.CASES + ahmed.CASES,
    "Moving bodies": moving_bodies.CASES,
}

CASES = [case for cases in SECTIONS.values() for case in cases]
