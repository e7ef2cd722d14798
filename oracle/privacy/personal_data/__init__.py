"""Personal data that its form gives away: e-mail and IP addresses, postal codes and numbers."""

from oracle.privacy.personal_data.canonical import canonical
from oracle.privacy.personal_data.detectors import find_personal_data
from oracle.privacy.personal_data.hits import DEFAULT_KINDS, KINDS, Hit
from oracle.privacy.personal_data.view import View, readable

__all__ = ["DEFAULT_KINDS", "KINDS", "Hit", "View", "canonical", "find_personal_data", "readable"]
