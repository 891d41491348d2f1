"""Tables that scripts/generate_spirv.py writes from the Khronos grammar."""
