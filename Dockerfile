# The Linux sandbox for instructors on macOS and Windows. This image is untried: see
# docs/security.md for how to use it.
FROM python:3.11-slim

# libseccomp2 is for the sandbox, libgomp1 for LightGBM and XGBoost.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libseccomp2 libgomp1 tini \
    && rm -rf /var/lib/apt/lists/*

# Only what the wheel needs: the reference solutions stay out of the image.
COPY pyproject.toml README.md /src/
COPY grader /src/grader
COPY assignments /src/assignments
COPY rubrics /src/rubrics
RUN pip install --no-cache-dir "/src[students]" && rm -rf /src

RUN useradd --create-home instructor && install --directory --mode 1777 /cache
USER instructor
ENV GRADER_CACHE=/cache
WORKDIR /course

# tini reaps the processes that notebooks leave when they are killed.
ENTRYPOINT ["tini", "--", "grader"]
CMD ["--help"]
