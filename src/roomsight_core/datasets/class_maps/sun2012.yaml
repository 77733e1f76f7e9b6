# The 18 indoor classes of the GP-Faster paper, with its merging of SUN2012's names.
wall:
window:
floor:
ceiling:
plant:
door:
curtain:
painting:
chair:
  - chair occluded
  - chair crop
  - armchair
  - armchair occluded
  - armchair crop
  - swivel chair
  - deck chair
person:
  - person occluded
  - person crop
  - person standing
  - person walking
  - person sitting
  - person sitting occluded
  - person sitting crop
table:
cushion:
bottle:
desk lamp:
bed:
pillow:
sofa:
television:
