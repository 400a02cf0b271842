from hypothesis import HealthCheck, settings

pytest_plugins = ["panda_integration.testing"]

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
