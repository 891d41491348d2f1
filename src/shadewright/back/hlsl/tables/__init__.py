"""What HLSL has and lacks, as data."""
