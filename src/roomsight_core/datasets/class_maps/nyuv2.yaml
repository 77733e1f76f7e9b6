# The 19 classes of the GP-Faster paper's table 3.
bathtub:
bed:
bookshelf:
box:
chair:
counter:
desk:
door:
dresser:
garbage bin: garbage_bin
lamp:
monitor:
night stand: night_stand
pillow:
sink:
sofa:
table:
television: tv
toilet:
