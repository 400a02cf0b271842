# Zensical builds the site from this file.
site_name: gameplay-tags
site_description: Hierarchical gameplay tags for Python, and a Panda3D plugin
use_directory_urls: false  # The pages then open from a folder. Only the search needs a server.
exclude_docs: |
  *.py
  __pycache__/
watch: [README.md, CHANGELOG.md, gameplay_tags, panda_integration]

nav:
  - Home: index.md
  - Tags:
      - "Tutorial: a heist": tutorial.md
      - concepts.md
      - queries.md
      - panda3d.md
      - space.md
  - Combat:
      - "Tutorial: a fight": tutorial-fight.md
      - "Tutorial: a battle in turns": tutorial-turns.md
      - attributes.md
      - effects.md
      - hits.md
      - abilities.md
      - aim.md
      - cues.md
      - rule-files.md
      - recipes.md
      - saves.md
      - networking.md
      - other-engines.md
      - sample-game.md
  - Tools:
      - authoring.md
      - code-editor.md
      - editor.md
      - teams.md
  - Look up:
      - troubleshooting.md
      - from-unreal-or-unity.md
      - formats.md
      - packets.md
      - performance.md
      - embedding.md
      - changelog.md
      - architecture.md
  - API reference:
      - reference/core.md
      - reference/abilities.md
      - reference/panda3d.md
      - reference/network.md
      - reference/tools.md
      - reference/authoring.md
      - reference/wire.md
      - reference/adapter.md

validation:
  omitted_files: warn
  anchors: warn
  unrecognized_links: warn

theme:
  font: false  # The theme's fonts would come from the network.
  features: [navigation.sections, navigation.footer, content.code.copy, toc.follow]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default}
    - {media: "(prefers-color-scheme: dark)", scheme: slate}

extra_css: [reference/site.css]

markdown_extensions:
  - docs.reference.site_pages:SitePages
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            extensions: [docs/reference/public_api.py]
            docstring_options: {warn_missing_types: false}
            docstring_section_style: list
            filters: ["!^_"]
            group_by_category: false
            inherited_members: true
            line_length: 90
            members_order: [__all__, source]
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_if_no_docstring: true
            show_labels: false
            show_root_full_path: false
            show_root_toc_entry: false
            show_signature_annotations: true
            show_source: false
            show_symbol_type_heading: true
            signature_crossrefs: true
