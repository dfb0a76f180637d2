"""Selling PRO through Stripe. See docs/plans.md."""
