"""Personal data that its form gives away: e-mail and IP addresses, postal codes and numbers."""

from oracle.privacy.personal_data.canonical import canonical, readable
from oracle.privacy.personal_data.detectors import find_personal_data
from oracle.privacy.personal_data.rules import DEFAULT_KINDS, KINDS, Hit

__all__ = ["DEFAULT_KINDS", "KINDS", "Hit", "canonical", "find_personal_data", "readable"]
