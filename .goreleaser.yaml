version: 2
project_name: admmhost

before:
  hooks:
    - bash .ci/notices out/NOTICES.txt

builds:
  - main: ./cmd/admmhost
    env: [CGO_ENABLED=0]
    flags: [-trimpath, -buildvcs=true]
    ldflags: ["-s -w -X github.com/admmhost/admmhost/host/cli.version=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    targets: [linux_amd64, linux_arm64, darwin_arm64, windows_amd64]
    hooks:
      post:
        - bash .ci/wheel "{{ .Path }}" {{ .Os }}_{{ .Arch }} {{ .Version }}

archives:
  - name_template: "{{ .ProjectName }}_{{ .Os }}_{{ .Arch }}"
    wrap_in_directory: true
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - src: out/NOTICES.txt
        strip_parent: true
      - README.md
      - CHANGELOG.md
      - docs/*.md
      - docs/images/*
      # Named one by one, so that data downloaded into examples/paper/data stay out.
      - examples/*.yaml
      - examples/data/*
      - examples/paper/*.{md,yaml}
      - scripts/*/*

checksum:
  name_template: checksums.txt
  extra_files:
    - glob: dist/*.whl

release:
  extra_files:
    - glob: dist/*.whl

changelog:
  disable: true
