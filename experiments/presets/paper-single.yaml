format: 1
title: Can you spot a deepfake?
summary: Watch short videos, and say how sure you are that each one is real or fake.
recruiter: prolific
consent: |
  You will watch short videos and judge whether each one is real or a deepfake: a video in which software
  has changed someone's face. You may also be asked to write about a memory, which could be an unpleasant one.

  We store your answers, how long they took and how the videos played. We do not store your IP address.
  Answers may be published, without anything that identifies you.

  You must be 18 or older. Taking part is voluntary. You can withdraw at any time, which erases your answers.
debrief: |
  This study asks how well people tell real videos from deepfakes. If you were shown a model's predictions,
  it also asks whether they help.

  Some videos were turned upside down, split or partly covered, whether they were real or fake. That disturbs
  the way we normally take in a face as a whole, and shows how much people rely on it.

  If you wrote about a memory, chance decided whether it was an angry or an everyday one. We compare the two
  groups to learn whether anger changes what people believe.
factors:
  - name: emotion
    cohort: recruited
    arms:
      - name: control
      - name: anger
steps:
  - name: pledge
    kind: question
    cohort: recruited
    is_pledge: true
    title: Will you give this study your full attention?
    text: Our results depend on careful answers.
    options:
      - yes = Yes, I will
      - no = No, I cannot promise that
  - name: control_writing
    kind: writing
    arms: [emotion=control]
    title: Describe an ordinary morning
    text: |
      Think of a recent morning on which nothing special happened. Write down what you did, step by step,
      in enough detail that a reader could picture it. Please leave out anyone's name.
  - name: anger_writing
    kind: writing
    arms: [emotion=anger]
    title: Describe something that makes you angry
    text: |
      Think of something that happened to you and still makes you angry. Write down what happened and how it
      felt, in enough detail that a reader would be angry too. Please leave out anyone's name.
  - name: anger_rating
    kind: question
    cohort: recruited
    title: How angry do you feel right now?
    options: [1 = Not at all, 2, 3, 4, 5, 6, 7, 8, 9, 10 = Extremely]
  - name: instructions
    kind: page
    title: How it works
    states_share: true
    shows_examples: true
    text: |
      Watch each video, then move the slider to say how confident you are that it is, or is not, a deepfake.

      Some videos are upside down, split in two, or have a bar over the eyes. We did that to real videos and
      deepfakes alike, so it is no clue.
  - name: trials
    kind: single
    count: 20
    extra_count: 40
    has_check: true
    weight_none: 3
    weight_inversion: 1
    weight_misalignment: 1
    weight_occlusion: 1
