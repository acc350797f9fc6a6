"""Install the three top-level source folders as sub-packages of `treegraft`."""

from setuptools import find_packages, setup

LAYERS = ("models", "transforms", "pipelines")
FOLDERS = {"treegraft": "src/treegraft"} | {f"treegraft.{layer}": layer for layer in LAYERS}

packages = {
    *FOLDERS,
    *(f"{package}.{below}" for package, folder in FOLDERS.items() for below in find_packages(folder)),
}

setup(
    package_dir=FOLDERS,
    packages=sorted(packages),
    package_data={
        "": [
            "py.typed",
            "*.css",
            "*.html",
            "*.java",
            "*.jinja",
            "*.js",
            "*.json",
            "*.toml",
            "static/*",
            "templates/*",
            "demo/*",
            "demo/*/*",
            "vocabularies/*",
        ]
    },
)
