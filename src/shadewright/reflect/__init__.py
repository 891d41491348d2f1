"""A module's interface and buffer layouts as data, and host structs made from that."""

from shadewright.reflect.interface import reflect as reflect
